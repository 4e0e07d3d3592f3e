from socialbench.entries import TaskEntry

TASKS = (
    TaskEntry("gender", "attributes:Gender", "attributes", "Each user's gender label"),
    TaskEntry("age", "attributes:Age", "attributes", "Each user's age group"),
    TaskEntry("region", "attributes:Region", "attributes", "Each user's region"),
    TaskEntry("interests", "interests:Interests", "interests", "Clusters of posts, against gold classes"),
    TaskEntry("hashtag", "hashtags:Hashtag", "hashtags", "The tags of a new post"),
    TaskEntry("topic-rec", "topics:TopicRecommendation", "topics", "Which of the items shown get clicked"),
)
